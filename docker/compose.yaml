# Name one service, as in `docker compose -f docker/compose.yaml up sim`. See docs/docker.md.
name: swarmlead

x-common: &common
  image: swarmlead:jazzy
  pull_policy: never  # it is built from this checkout
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  user: ${LAB_USER:-1000:1000}
  stop_grace_period: 20s
  environment: &screen
    DISPLAY:
    QT_X11_NO_MITSHM: "1"
  volumes:
    - ${LAB:-..}:/lab
    - home:/home/lab  # keeps the compiled kernels
    - /tmp/.X11-unix:/tmp/.X11-unix:ro

services:
  sim:
    <<: *common
    profiles: [sim]
    network_mode: none
    command:
      - ros2
      - launch
      - swarmlead_bringup
      - sim.launch.py
      - scenario:=${SCENARIO:-rally}
      - rviz:=${WINDOWS:-true}

  gazebo:
    <<: *common
    profiles: [gazebo]
    network_mode: none
    command:
      - ros2
      - launch
      - swarmlead_bringup
      - gazebo.launch.py
      - roster:=${ROSTER:-lab}
      - scores:=/lab/swarmlead-trials/gazebo
      - gui:=${WINDOWS:-true}
      - rviz:=${WINDOWS:-true}

  fleet:
    <<: *common
    profiles: [fleet]
    network_mode: host
    ipc: host  # Fast DDS reaches the host's own nodes through shared memory
    environment:
      <<: *screen
      ROS_DOMAIN_ID:
      RMW_IMPLEMENTATION:
      ROS_DISCOVERY_SERVER:
      ROS_SUPER_CLIENT:
      ROS_STATIC_PEERS:
    command:
      - ros2
      - launch
      - swarmlead_bringup
      - turtlebot.launch.py
      - roster:=${ROSTER:-roster.yaml}
      - scores:=/lab/swarmlead-trials
      - rviz:=${WINDOWS:-true}

volumes:
  home:
