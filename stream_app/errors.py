"""The expected failures of the service."""


class ServiceError(Exception):
    """The work cannot go on. The message names the cause and the mend."""


class StaleOwnerError(ServiceError):
    """Another process has written to a watch since this one read it."""


class PassingError(ServiceError):
    """The store is busy, full or out of reach. The same call may work later."""


class NoStoreError(ServiceError):
    """There is no store yet at a place that could hold one."""
