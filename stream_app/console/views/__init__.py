"""The pages and their API routes. Each module's `router` is served."""
