# ROS 2 Jazzy with rviz, Gazebo Harmonic and swarmlead. The context is the repository's root.
FROM ros:jazzy-ros-base-noble

# ROS's archive keeps only each package's newest version, so a pin would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libgl1-mesa-dri \
        python3-pip \
        ros-jazzy-rmw-cyclonedds-cpp \
        ros-jazzy-ros-gz-bridge \
        ros-jazzy-ros-gz-sim \
        ros-jazzy-rviz2 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/swarmlead/source

# In a folder of their own, clear of apt's. Jazzy's messages are compiled against NumPy 1.26.
COPY pyproject.toml ./
RUN python3 -c "import tomllib; \
print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
        > requirements.txt \
    && python3 -m pip install --no-cache-dir --only-binary :all: --target /opt/swarmlead/python \
        --requirement requirements.txt numpy==1.26.4

COPY config config
COPY launch launch
COPY src src
RUN colcon build --merge-install --install-base /opt/swarmlead/install \
    && rm -rf build log \
    && install --directory --mode 1777 /home/lab /lab

COPY --chmod=755 docker/entrypoint.sh /entrypoint.sh
ENV PYTHONPATH=/opt/swarmlead/python HOME=/home/lab
USER 1000:1000
WORKDIR /lab
# On SIGTERM, ros2 launch would leave before its nodes have stopped the robots.
STOPSIGNAL SIGINT
ENTRYPOINT ["/entrypoint.sh"]
CMD ["swarmlead", "demo", "--headless"]
