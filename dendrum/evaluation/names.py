"""The indices that a spec can ask for. The API reads this too, so it loads no kernels."""

#: These judge the clusters by the run's own distances.
INTERNAL = ("silhouette", "dunn", "calinski_harabasz", "connectivity", "davies_bouldin", "dbcv")
#: These compare the clusters with a column of known classes.
EXTERNAL = ("rand", "adjusted_rand", "adjusted_mutual_information", "purity")
#: For all others, higher is better.
LOWER_IS_BETTER = ("connectivity", "davies_bouldin")

#: Above this many rows, the indices that need all pairs are estimated unless the spec asks otherwise.
EXACT_ROWS = 50_000
CONNECTIVITY_NEIGHBORS = 10
