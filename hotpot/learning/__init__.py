"""From rows and a shape to a rule, with what fitting found out about it.

A fit is an objective over a family of boundaries.

samples        the rows as a fit takes them, with the true values of any that are uncertain
objectives     binary, ordinal, multinomial, quantile, density and area
inference      what serves them all: optimising, sampling, the design effect, the jackknife, tests
search         families of boundaries, and the search among them
targets        moving a boundary to meet a rate
probabilities  a finished rule's probabilities or percentiles
fits           each kind of fit, from rows to a rule and its draws
"""
