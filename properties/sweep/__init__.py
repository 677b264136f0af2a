"""Monte Carlo estimates of the loss as a function of the horizon."""
