"""The voice in which a post speaks: news-style, promotion, a copy, or its writer's own words."""
