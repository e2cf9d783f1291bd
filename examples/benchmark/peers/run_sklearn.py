"""scikit-learn's own fit of a classifier, on a feature file: CLASSIFIER FEATURES."""

import sys
import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from sklearn.neural_network import MLPClassifier

warnings.simplefilter("ignore")
kind, stored = sys.argv[1], np.load(sys.argv[2])
rows = stored["features"]
rows = (rows - rows.mean(0)) / rows.std(0)
at = np.searchsorted(stored["label_spans"][:, 1], np.arange(len(rows)) + 0.5)
labels = stored["label_names"].take(at, mode="clip")
if kind == "dnn":
    options = {"learning_rate_init": 0.07, "max_iter": 500, "n_iter_no_change": 500}
    MLPClassifier((120, 45, 30), solver="sgd", random_state=0, **options).fit(rows, labels)
for label in np.unique(labels) if kind != "dnn" else ():
    if kind == "knn":
        KMeans(128, n_init=1, random_state=0).fit(rows[labels == label])
    else:
        options = {"covariance_type": "diag", "max_iter": 200, "reg_covar": 1e-3}
        GaussianMixture(20, random_state=0, **options).fit(rows[labels == label].astype(float))
