#!/bin/bash
set -e
source /opt/ros/jazzy/setup.bash --
source /opt/swarmlead/install/local_setup.bash --
exec "$@"
