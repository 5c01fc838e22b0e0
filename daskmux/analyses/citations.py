"""The papers that summaries and reports cite."""

REDUCIBILITY = (
    "De Domenico, M., Nicosia, V., Arenas, A. and Latora, V. (2015). Structural reducibility of "
    "multilayer networks. Nature Communications 6, 6864."
)
RAND_INDEX = (
    "Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of Classification 2, 193."
)
PARTICIPATION = (
    "Battiston, F., Nicosia, V. and Latora, V. (2014). Structural measures for multiplex "
    "networks. Physical Review E 89, 032804."
)
VERSATILITY = (
    "De Domenico, M., Solé-Ribalta, A., Omodei, E., Gómez, S. and Arenas, A. (2015). Ranking in "
    "interconnected multilayer networks reveals versatile nodes. Nature Communications 6, 6868."
)
BRAIN_BANDS = (
    "De Domenico, M., Sasai, S. and Arenas, A. (2016). Mapping multiplex hubs in human functional "
    "brain networks. Frontiers in Neuroscience 10, 326."
)
PERMUTATION_TEST = (
    "Nichols, T. E. and Holmes, A. P. (2002). Nonparametric permutation tests for functional "
    "neuroimaging: a primer with examples. Human Brain Mapping 15, 1."
)
DIRECTED_MODEL = (
    "Wu, Z., Di, Z. and Fan, Y. (2021). The robustness of interdependent directed networks with "
    "intra-layer angular correlations. Frontiers in Physics 9, 755567. doi:10.3389/fphy.2021.755567"
)
MUTUAL_CASCADE = (
    "Kleineberg, K.-K., Buzna, L., Papadopoulos, F., Boguñá, M. and Serrano, M. Á. (2017). "
    "Geometric correlations mitigate the extreme vulnerability of multiplex networks against "
    "targeted attacks. Physical Review Letters 118, 218301."
)
GIANT_CASCADE = (
    "Buldyrev, S. V., Parshani, R., Paul, G., Stanley, H. E. and Havlin, S. (2010). Catastrophic "
    "cascade of failures in interdependent networks. Nature 464, 1025."
)
COLLECTIVE_INFLUENCE = (
    "Morone, F. and Makse, H. A. (2015). Influence maximization in complex networks through "
    "optimal percolation. Nature 524, 65."
)
LOCAL_ATTACK = (
    "Shao, S., Huang, X., Stanley, H. E. and Havlin, S. (2015). Percolation of localized attack "
    "on complex networks. New Journal of Physics 17, 023049."
)
TARGETED_DAMAGE = (
    "Baxter, G. J., Timár, G. and Mendes, J. F. F. (2018). Targeted damage to interdependent "
    "networks. Physical Review E 98, 032307."
)
INFORMATION = (
    "Kraskov, A., Stögbauer, H. and Grassberger, P. (2004). Estimating mutual information. "
    "Physical Review E 69, 066138."
)
ROUTING = (
    "Boguñá, M., Papadopoulos, F. and Krioukov, D. (2010). Sustaining the Internet with "
    "hyperbolic mapping. Nature Communications 1, 62."
)
MUTUAL_ROUTING = (
    "Kleineberg, K.-K., Boguñá, M., Serrano, M. Á. and Papadopoulos, F. (2016). Hidden geometric "
    "correlations in real multiplex networks. Nature Physics 12, 1076–1081."
)
RESOURCE_ALLOCATION = (
    "Zhou, T., Lü, L. and Zhang, Y.-C. (2009). Predicting missing links via local information. "
    "European Physical Journal B 71, 623–630."
)
