"""Fitting a slope and an intercept to a model's predictions, so that a score sees only how it orders rows.

Class weights shift every probability, and a later period shifts every value. Shuffling a true driver can then
improve a plain score.
"""

from collections.abc import Callable

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, ratio

Mapping = Callable[[Floats], Floats]

_TAIL = 0.01  # of the rows, at each end
_RIDGE = 1e-6  # keeps the fit finite where the classes separate, or one is absent
# A slope of zero would give every column an importance of exactly zero, with no uncertainty. So the slope
# is never less than what these rows could have missed.
_LEAST_SLOPE_IN_ERRORS = 2


def _effective_rows(weight: Floats) -> float:
    return float(weight.sum() ** 2 / (weight @ weight))


def probability_calibration(shares: Floats, classes: Ints, weight: Floats, floor: float) -> Mapping:
    """One slope on the log probabilities, and an intercept for each class. `floor` keeps the logs finite."""
    from scipy.optimize import minimize
    from scipy.special import expit, log_softmax, softmax

    weight = weight / weight.sum()
    logs = np.log(shares + floor)
    centre = weight @ logs
    logs -= centre
    logs -= logs.mean(axis=1, keepdims=True)
    size = float(np.sqrt(weight @ (logs**2).mean(axis=1))) or 1.0
    logs /= size
    truth = np.arange(len(classes)), classes

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        fitted = log_softmax(parameters[0] * logs + parameters[1:], axis=1)
        errors = np.exp(fitted)
        errors[truth] -= 1
        gradient = np.append(weight @ (errors * logs).sum(axis=1), weight @ errors)
        return _RIDGE * parameters @ parameters - weight @ fitted[truth], gradient + 2 * _RIDGE * parameters

    rates = np.bincount(classes, weight, shares.shape[1])
    information = _effective_rows(weight) * (weight @ (logs**2 @ rates - (logs @ rates) ** 2))
    least = float(ratio(_LEAST_SLOPE_IN_ERRORS, np.sqrt(max(0, information))))
    bounds = [(least, None), *[(None, None)] * len(rates)]
    start = np.append(least, np.log(rates + _RIDGE))
    fit = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x
    slope = fit[0] / size
    intercepts = fit[1:] - slope * centre

    def calibrated(predicted: Floats) -> Floats:
        if len(intercepts) > 2:
            return np.asarray(softmax(slope * np.log(predicted + floor) + intercepts, axis=-1))
        odds = (predicted[..., 1] + floor) / (predicted[..., 0] + floor)
        second = expit(slope * np.log(odds) + (intercepts[1] - intercepts[0]))
        return np.stack([1 - second, second], axis=-1)

    return calibrated


def tail_damping(values: Floats) -> Mapping:
    """Beyond the extreme 1% of these values, distances grow only as their logarithm.

    A few huge targets would otherwise decide every squared error. Clipping would hide a rare, strong effect.
    """
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], axis=0)
    spread = np.where(high > low, values.clip(low, high).std(axis=0), values.std(axis=0))
    spread = np.where(spread > 0, spread, 1)

    def damped(each: Floats) -> Floats:
        inner = each.clip(low, high)
        beyond = each - inner
        return np.asarray(inner + np.copysign(spread * np.log1p(np.abs(beyond) / spread), beyond))

    return damped


def line_calibration(predicted: Floats, target: Floats, weight: Floats) -> Mapping:
    """The least-squares line from each output to its target."""
    weight = weight / weight.sum()
    centre, mean = weight @ predicted, weight @ target
    variance = weight @ (predicted - centre) ** 2
    slope = ratio(weight @ ((predicted - centre) * (target - mean)), variance)
    error = np.sqrt(ratio(weight @ (target - mean) ** 2, variance * _effective_rows(weight)))
    slope = np.maximum(slope, _LEAST_SLOPE_IN_ERRORS * error)
    return lambda values: mean + slope * (values - centre)
