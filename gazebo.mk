# `make gazebo` installs Gazebo Harmonic from conda-forge (3 GB) into $(GAZEBO).
GAZEBO ?= $(or $(SWARMLEAD_GAZEBO),.tools/gazebo)
MICROMAMBA ?= $(or $(shell command -v micromamba),.tools/mamba/bin/micromamba)
MICROMAMBA_URL ?= https://micro.mamba.pm/api/micromamba/linux-$(subst x86_,,$(shell uname -m))/latest

# The relay talks to Gazebo through this environment's own Python, whichever one .venv has.
GAZEBO_PACKAGES := gz-sim8 gz-transport14-python gz-msgs11-python
GAZEBO_MISSING := $(strip $(foreach name,$(GAZEBO_PACKAGES), \
  $(if $(wildcard $(GAZEBO)/conda-meta/$(name)-[0-9]*.json),,$(name))))

.PHONY: gazebo test-gazebo

test-gazebo: setup gazebo
	SWARMLEAD_GAZEBO="$$(realpath $(GAZEBO))" $(BIN)/python -m pytest -m gazebo test/gazebo $(ARGS)

# `create` would wipe an environment that is already there.
gazebo: $(if $(GAZEBO_MISSING),$(MICROMAMBA))
ifneq ($(GAZEBO_MISSING),)
	$(MICROMAMBA) $(if $(wildcard $(GAZEBO)/conda-meta),install,create) --yes --quiet \
	  --prefix "$$(realpath -m $(GAZEBO))" --override-channels --channel conda-forge \
	  $(GAZEBO_PACKAGES) $(if $(wildcard $(GAZEBO)/bin/python3),,python=3.11)
endif

.tools/mamba/bin/micromamba:
	mkdir -p $(@D)
	$(PYTHON) -c "import sys, tarfile, urllib.request as web; \
	  sys.stdout.buffer.write(tarfile.open(web.urlretrieve(sys.argv[1])[0]) \
	    .extractfile('bin/micromamba').read())" $(MICROMAMBA_URL) > $@.part
	chmod +x $@.part && mv $@.part $@
