"""Series, forecasts, maps and the lexicon score, from what is stored."""
