# Everything is installed under this folder. `make demo ARGS="--headless"` passes options on.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin

# A sourced ROS would mix its libraries with those of the rclpy wheels.
unexport PYTHONPATH LD_LIBRARY_PATH AMENT_PREFIX_PATH COLCON_PREFIX_PATH CMAKE_PREFIX_PATH
unexport RMW_IMPLEMENTATION ROS_DISTRO VIRTUAL_ENV UV_PROJECT_ENVIRONMENT
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test lint setup benchmark

demo: setup
	$(BIN)/swarmlead demo $(ARGS)

test: setup
	$(BIN)/python -m pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: setup
	$(BIN)/python -m benchmarks $(ARGS)

setup: .venv/.ready

# An exact sync takes the rclpy wheels' inner metadata for strays, and removes their files.
.venv/.ready: pyproject.toml | $(UV)
	$(UV) sync --quiet --inexact --python '>=3.10,<3.15'
	touch .venv/COLCON_IGNORE $@

# Debian and Ubuntu ship Python without venv or pip; the last resort needs neither.
.tools/bin/uv:
	($(PYTHON) -m venv .tools && .tools/bin/pip install --quiet uv) || ( \
	  rm -rf .tools/bin && mkdir -p .tools && \
	  ($(PYTHON) -m pip install --quiet --upgrade --target .tools uv || ( \
	    $(PYTHON) -c "from urllib.request import urlretrieve as get; \
	      get('https://bootstrap.pypa.io/pip/pip.pyz', '.tools/pip.pyz')" && \
	    $(PYTHON) .tools/pip.pyz install --quiet --upgrade --target .tools uv)))

-include gazebo.mk
