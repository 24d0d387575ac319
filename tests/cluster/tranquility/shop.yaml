# As Tranquility's Kafka consumer takes it: a list, with plain numbers.
dataSources:
  - spec:
      dataSchema:
        dataSource: orders
        parser: &json
          type: string
          parseSpec:
            format: json
            timestampSpec: {column: at, format: millis}
            dimensionsSpec: {dimensions: [item]}
        metricsSpec: &sums
          - {type: count, name: events}
          - {type: longSum, name: cents, fieldName: cents}
        granularitySpec: {type: uniform, segmentGranularity: day, queryGranularity: day}
    properties:
      topicPattern: shop-.*
      task.partitions: 2

  - spec:
      dataSchema:
        dataSource: refunds
        parser: *json
        metricsSpec: *sums
      tuningConfig: {type: realtime, windowPeriod: PT1H}
    properties:
      topicPattern: shop-refunds
      topicPattern.priority: 2

properties:
  zookeeper.connect: zookeeper.invalid:2181
  kafka.zookeeper.connect: zookeeper.invalid:2181
  kafka.group.id: shop
  commit.periodMillis: 200
