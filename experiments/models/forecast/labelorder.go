package forecast

// LeadingLabels come first in tables of tests, in the order of the forecasting paper's tables.
var LeadingLabels = []string{"mda_nn", "bpn_nn", "cbr_nn", "pure_nn"}
