rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: {}
  duration:
    nanoseconds: 1000000000
  files:
  - duration:
      nanoseconds: 1000000000
    message_count: 4
    path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 4
  relative_file_paths:
  - bag_0.mcap
  ros_distro: ''
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 3
    topic_metadata:
      name: /swarm/state
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 2\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      serialization_format: cdr
      type: sensor_msgs/msg/PointCloud2
      type_description_hash: RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
  - message_count: 1
    topic_metadata:
      name: /swarm/names
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 0
    topic_metadata:
      name: /swarm/goal
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      serialization_format: cdr
      type: geometry_msgs/msg/PoseStamped
      type_description_hash: RIHS01_10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8
  - message_count: 0
    topic_metadata:
      name: /swarm/status
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 0
    topic_metadata:
      name: /sim/truth
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 0
    topic_metadata:
      name: /observer/leaders
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 0
    topic_metadata:
      name: /observer/likeliest
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 0
    topic_metadata:
      name: /observer/hints
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  version: 8
