"""Alembic's entry point. The caller supplies the connection and its transaction."""

from alembic import context

from stream_app.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table="windvane_version",
)
context.run_migrations()
