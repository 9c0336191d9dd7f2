"""The corpus in numbers: the papers' Tables 1."""

import warnings
from collections import Counter

import numpy as np

from cogspeech.base.study import Study


def corpus_counts(study: Study) -> dict[str, str]:
    sets = [study.data(name) for name in study.sets]
    utterances = [utterance for data in sets for utterance in data.utterances]
    counts = {
        "recordings": len({utterance.recording for utterance in utterances}),
        "speakers": len({utterance.speaker for utterance in utterances}),
        "utterances": len(utterances),
    }
    for label, recordings in sorted(Counter(row["label"] for row in study.recordings if row["label"]).items()):
        counts[f"{label} recordings"] = recordings
        counts[f"{label} speakers"] = len({row["speaker"] for row in study.recordings if row["label"] == label})
    figures = {name: str(count) for name, count in counts.items()}
    if seconds := [data.seconds(utterance) for data in sets if data.audio for utterance in data.utterances]:
        figures["hours of participant speech"] = f"{sum(seconds) / 3600:.2f}"
        figures["seconds an utterance"] = f"{sum(seconds) / len(seconds):.2f}"
    return figures


def _p_value(test: str, *groups: object) -> str:
    from scipy import stats

    with warnings.catch_warnings(action="ignore"):
        try:
            options = {"equal_var": False} if test == "f_oneway" else {}
            p = getattr(stats, test)(*groups, **options).pvalue
        except ValueError:
            return ""
    return "" if np.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def demographics(study: Study) -> list[list[str]]:
    """A header and rows, over each person's first labelled recording. Welch's test for numbers, chi-squared for sex."""
    people = list({row["speaker"]: row for row in reversed(study.recordings) if row["label"]}.values())
    labels = sorted({row["label"] for row in people})
    if len(labels) < 2:
        return []
    groups = [people, *([row for row in people if row["label"] == label] for label in labels)]
    rows = [["", "overall", *labels, "p"], ["people", *(str(len(group)) for group in groups), ""]]
    for column in ("age", "education", *study.scores):
        values = [np.array([float(row[column]) for row in group if row[column]]) for group in groups]
        if min(map(len, values)) > 1:
            cells = (f"{each.mean():.1f} ({each.std(ddof=1):.1f})" for each in values)
            rows.append([f"{column}, mean (SD)", *cells, _p_value("f_oneway", *values[1:])])
    sexes = sorted({row["sex"] for row in people} - {""})
    tallies = np.array([[sum(row["sex"] == sex for row in group) for group in groups] for sex in sexes])
    for sex, counts in zip(sexes, tallies, strict=True):
        cells = (
            f"{count} ({100 * count / max(1, total):.1f})"
            for count, total in zip(counts, tallies.sum(axis=0), strict=True)
        )
        rows.append([f"{sex}, n (%)", *cells, _p_value("chi2_contingency", tallies[:, 1:]) if sex == sexes[0] else ""])
    return rows
