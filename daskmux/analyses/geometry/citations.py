"""The sources of the geometric methods."""

MODEL = (
    "The robustness of interdependent directed networks with intra-layer angular correlations. "
    "Frontiers in Physics 9, 755567 (2021). doi:10.3389/fphy.2021.755567"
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
