"""A supervisor's lag, where it takes Kafka's own broker to bring the case about."""

from events import events


def test_a_deleted_topic_leaves_the_lag_of_a_pattern_s_others(stream):
    kept, deleted = f"{stream.name}-kept", f"{stream.name}-deleted"
    for topic in (kept, deleted):
        stream.broker.create_topic(topic)
        stream.broker.produce(topic, events(0, 3))
    stream.supervise(topic=None, topicPattern=f"{stream.name}-.*")
    stream.await_status(currentOffsets={f"{kept}:0": 3, f"{deleted}:0": 3}, aggregateLag=0)
    stream.suspend()

    stream.broker.delete_topic(deleted)
    stream.broker.produce(kept, events(3, 8))
    stream.await_status(healthy=True, minimumLag={f"{kept}:0": 5}, aggregateLag=5)
