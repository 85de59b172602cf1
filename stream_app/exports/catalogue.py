"""Every export, by name."""

from stream_app.exports import alerts, findings, records, trends

EXPORTS = {
    "posts": records.POSTS,
    "events": records.EVENTS,
    "topics": findings.TOPICS,
    "summaries": findings.SUMMARIES,
    "alerts": alerts.ALERTS,
    "series": trends.SERIES,
    "regions": trends.REGIONS,
    "forecasts": trends.FORECASTS,
    "rejects": records.REJECTS,
}
