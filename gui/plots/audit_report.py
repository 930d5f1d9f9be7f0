"""The audit as a report for someone who was not there. It holds none of the user's rows."""

from sapwood.gui.plots.bar_picture import importance_picture
from sapwood.gui.plots.bars import Bars
from sapwood.gui.plots.matrices import groups_picture, measures_picture, verdict_colour
from sapwood.gui.plots.report import Block, Entries, Heading, Report
from sapwood.gui.widgets.drawing.theme import LIGHT
from sapwood.model.analyses.audit.audit import Audit
from sapwood.model.analyses.audit.verdicts import VERDICTS
from sapwood.model.analyses.importance.groups import STRONG
from sapwood.model.analyses.importance.methods import METHODS


def summary_of(audit: Audit) -> str:
    counts = {verdict: sum(finding.verdict == verdict for finding in audit.features) for verdict in VERDICTS}
    words = {
        "suspect": "suspect",
        "matters": "clearly needed",
        "untested": "untested",
        "masked": "masked by related ones",
        "inflated": "inflated",
        "no_evidence": "without evidence",
    }
    found = ", ".join(f"{count:,} {words[verdict]}" for verdict, count in counts.items() if count)
    return f"Of {len(audit.features):,} columns: {found}. Held-out {audit.score}, on {audit.rows:,} rows."


def audit_report(audit: Audit) -> Report:
    training, permutation, *others = audit.measures
    verdicts = [(f.name, f.label, verdict_colour(f.verdict, LIGHT), f.reason) for f in audit.features]
    blocks: list[Block] = [
        summary_of(audit),
        *audit.notes,
        Heading("Verdicts"),
        Entries(verdicts),
        measures_picture(audit),
    ]
    blocks += [importance_picture(Bars(training), "", heading="What the model leaned on in training")]
    blocks += [importance_picture(Bars(permutation), "", heading="What it needs on new rows")]
    if audit.grouped:
        blocks.append(
            importance_picture(Bars(audit.grouped), "", heading="Related columns, shuffled together")
        )
    if len(audit.associations.names) > 1:
        blocks.append(groups_picture(audit.associations, audit.groups))
    blocks += [
        Heading("Method"),
        *(
            f"{each.label}. {METHODS[each.method].measures} {' '.join(each.notes)}"
            for each in (training, permutation, *others)
        ),
    ]
    blocks.append(
        "Intervals come from the rows' own differences in loss, "
        "so they allow for the size of the sample. Unless they were set by hand, "
        f"groups are columns with a mean association of at least {STRONG}. The seed is {audit.seed}."
    )
    blocks += [
        f"{verdict.replace('_', ' ').capitalize()}: {meaning}" for verdict, meaning in VERDICTS.items()
    ]
    blocks.append("These verdicts describe what this model uses. They do not show what causes the outcome.")
    return Report(f"Feature audit: {audit.title}" if audit.title else "Feature audit", blocks)
