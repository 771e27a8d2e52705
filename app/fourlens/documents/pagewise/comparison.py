"""Classical classifiers, compared on the same histograms of visual words."""

import warnings
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

from fourlens.core.scores import measure_share
from fourlens.documents.algorithms import ls_svm
from fourlens.documents.examples import check_enough, read_examples
from fourlens.documents.options import CompareOptions
from fourlens.documents.pagewise.dataset import PageDataset
from fourlens.documents.pagewise.features import FeatureExtractor
from fourlens.documents.pagewise.methods import VISUAL_WORD_METHODS
from fourlens.documents.reports import ComparisonReport
from fourlens.errors import UnusableExamples
from fourlens.io.sources import Source
from fourlens.runtime.progress import track

_TEST_ONE_IN = 4  # the customary quarter
_PENALTY = 10  # histograms have length 1, for which scikit-learn's C of 1 regularises too much
_ITERATIONS = 300  # the weaker regularisation takes longer to converge
_NEIGHBOURS = 5  # scikit-learn's default


def compare_classifiers(
    files: Mapping[str, Sequence[Source]], options: CompareOptions
) -> ComparisonReport:
    """The test pages are set aside first: not even the codebook sees them."""
    examples, skipped = read_examples(files, options.password, None)
    check_enough(examples)
    dataset, method = PageDataset.of(examples), VISUAL_WORD_METHODS[options.method]
    test = dataset.hold_back(_TEST_ONE_IN)
    if not test.any():
        raise UnusableExamples("No page is left to test on. Give two or more of each type.", "file")
    training = ~test
    training_examples = list(compress(examples, training))
    codebook = method.fit_codebook(training_examples, options)
    features = FeatureExtractor(codebook).extract_all(examples, method.with_embedding)
    values, types, groups = features.values, dataset.types[training], dataset.groups[training]

    svm = ls_svm.fit_rbf(values[training], features.blocks, types, groups, method.dimensions).svm
    by_svm = [svm.decide(row).scores.argmax() for row in values[test]]
    predictions = {"least-squares SVM (the one that is saved)": by_svm}
    with warnings.catch_warnings(action="ignore"):  # of slow convergence, which the score shows
        for name, classifier in track(_make_classifiers(len(types)).items(), "Classifiers"):
            predictions[name] = classifier.fit(values[training], types).predict(values[test])
    truth = dataset.types[test]
    accuracy = {name: measure_share(truth == found) for name, found in predictions.items()}
    return ComparisonReport(
        training_pages=len(types),
        test_pages=len(truth),
        words=codebook.words.shape[1],
        accuracy=dict(sorted(accuracy.items(), key=lambda item: -item[1])),
        skipped=skipped,
    )


def _make_classifiers(pages: int) -> dict[str, Any]:
    from sklearn import ensemble, linear_model, multiclass, naive_bayes, neighbors, svm, tree

    logistic = linear_model.LogisticRegression(C=_PENALTY, max_iter=_ITERATIONS)
    return {
        "SVM, radial kernel": multiclass.OneVsRestClassifier(svm.SVC(C=_PENALTY)),
        "SVM, linear": svm.LinearSVC(random_state=0),
        "logistic regression": multiclass.OneVsRestClassifier(logistic),
        "random forest": ensemble.RandomForestClassifier(random_state=0),
        "decision tree": tree.DecisionTreeClassifier(random_state=0),
        "nearest neighbours": neighbors.KNeighborsClassifier(min(_NEIGHBOURS, pages)),
        "naive Bayes": naive_bayes.GaussianNB(),
    }
