"""Every export, by name."""

from stream_app.exports import alerts, corrections, findings, readings, records, review, trends

EXPORTS = {
    "posts": records.POSTS,
    "events": records.EVENTS,
    "developments": readings.DEVELOPMENTS,
    "figures": readings.FIGURES,
    "topics": findings.TOPICS,
    "summaries": findings.SUMMARIES,
    "alerts": alerts.ALERTS,
    "series": trends.SERIES,
    "regions": trends.REGIONS,
    "forecasts": trends.FORECASTS,
    "review": review.REVIEW,
    "corrections": corrections.CORRECTIONS,
    "rejects": records.REJECTS,
}
