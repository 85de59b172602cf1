"""Series, forecasts, comparisons and maps."""
