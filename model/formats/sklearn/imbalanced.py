"""imbalanced-learn's ensembles, which differ from scikit-learn's only in the rows that they are fitted on."""

from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.containers.fields import as_kind
from sapwood.model.formats.containers.records import Global, Record, view
from sapwood.model.formats.sklearn.tracing import flattened

_PARENTS = {
    "BalancedRandomForestClassifier": "RandomForestClassifier",
    "BalancedBaggingClassifier": "BaggingClassifier",
    "RUSBoostClassifier": "AdaBoostClassifier",
}


def imbalanced_name(record: Record) -> str:
    """Its class's name, or "" if it is none of these. A live one may be viewed as its parent."""
    kind = record.kind
    if record.library == "sklearn" and record.live is not None:
        kind = Global(type(record.live).__module__, type(record.live).__name__)
    return kind.name if kind.module.startswith("imblearn.") and kind.name in _PARENTS else ""


def as_parent(record: Record) -> Record:
    """As the scikit-learn estimator that predicts the same, without the samplers before its trees."""
    record.require_fitted("estimators_")
    members = []
    for member in record.sequence("estimators_"):
        acting = flattened([member])
        if len(acting) != 1:
            raise SapwoodError(f"This {record.name} has steps before its trees. Fit it on bare trees.")
        members += acting
    state = as_kind(record.state, dict, record.name) | {"estimators_": members}
    if members and "_sklearn_version" in view(members[0]):
        state["_sklearn_version"] = members[0].text("_sklearn_version")
    return Record(Global("sklearn.ensemble", _PARENTS[imbalanced_name(record)]), state=state)
