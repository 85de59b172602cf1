"""librdkafka's mock cluster, which speaks the Kafka protocol on a loopback port.

Run as a script with `topic:partitions` arguments, it prints its address and serves until its
standard input closes. The lines `down` and `up` stop and start the broker.
"""

import ctypes
import sys
from importlib.metadata import files


def main(topics):
    import confluent_kafka  # noqa: F401 - loads the libraries that librdkafka needs

    wheel = files("confluent-kafka")
    library = ctypes.CDLL(str(next(f.locate() for f in wheel if f.name.startswith("librdkafka"))))
    pointer = ctypes.c_void_p

    def call(name, result, *arguments):
        function = getattr(library, f"rd_kafka_{name}")
        function.restype = result
        return function(*arguments)

    client = pointer(call("new", pointer, 0, None, ctypes.create_string_buffer(512), 512))
    cluster = pointer(call("mock_cluster_new", pointer, client, 1))
    call("mock_group_initial_rebalance_delay_ms", None, cluster, 100)
    for topic in topics:
        name, partitions = topic.split(":")
        call("mock_topic_create", ctypes.c_int, cluster, name.encode(), int(partitions), 1)
    print(call("mock_cluster_bootstraps", ctypes.c_char_p, cluster).decode(), flush=True)
    for line in sys.stdin:
        call(f"mock_broker_set_{line.strip()}", ctypes.c_int, cluster, 1)


if __name__ == "__main__":
    main(sys.argv[1:])
