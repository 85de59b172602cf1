"""The `windvane` command, for groups of several workers on the mock cluster.

Unlike Kafka, the mock refuses a member that syncs after its leader, so the leader waits a little.
"""

import asyncio

from aiokafka.consumer.group_coordinator import CoordinatorGroupRebalance

from stream_app.cli.main import main

lead = CoordinatorGroupRebalance._on_join_leader


async def lead_slowly(self, response):
    await asyncio.sleep(0.5)
    return await lead(self, response)


if __name__ == "__main__":
    CoordinatorGroupRebalance._on_join_leader = lead_slowly
    main()
