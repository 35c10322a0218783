PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
SYSTEM_PACKAGES := cmake g++ python3-dev python3-venv libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri \
	libgomp1 libusb-1.0-0
GAZEBO := .gazebo
GAZEBO_PACKAGES := python=3.11 gz-sim-python=10 gz-transport-python gz-msgs-python gz-math-python
CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))
WANTS_GAZEBO := $(filter gazebo robot:=gazebo,$(ROBOT) $(ARGS))

# Set GAZEBO_PYTHON to use a Gazebo of your own. See docs/gazebo.md.
ifndef GAZEBO_PYTHON
export GAZEBO_PYTHON := $(CURDIR)/tools/gazebo_python.sh
export GAZEBO_PREFIX := $(abspath $(GAZEBO))
GAZEBO_INSTALL := $(GAZEBO)/.installed
endif
export GAZEBO_NETWORK ?= private

# The wheels must never see a sourced ROS.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH PYTHONPATH
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: setup setup-gazebo system demo test test-gazebo lint clean
.NOTPARALLEL:

setup: system $(VENV)/.messages

setup-gazebo: setup $(GAZEBO_INSTALL)
	@command -v ip >/dev/null || tools/apt_install.sh iproute2

# For example: make demo SCENE=occupied SEED=3 ARGS="axioms:=learned.lp"
demo: setup $(if $(WANTS_GAZEBO),setup-gazebo)
	$(BIN)/python -m surgical_autonomy.ros.demo $(if $(SCENE),scene:="$(SCENE)") \
		$(if $(SEED),seed:=$(SEED)) $(if $(ROBOT),robot:=$(ROBOT)) $(ARGS)

test: lint
	@command -v chromium chromium-browser google-chrome >/dev/null || tools/apt_install.sh chromium \
		|| echo "Without Chromium the browser tests are skipped."
	$(BIN)/pytest

test-gazebo: setup-gazebo
	$(BIN)/pytest test/gazebo

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf $(VENV) .gazebo build *.egg-info

system:
	@$(PYTHON) -c 'import platform, sys; sys.exit(None if (3, 10) <= sys.version_info < (3, 14) \
		and (sys.platform, platform.machine()) == ("linux", "x86_64") else "The ROS 2 wheels need \
		Python 3.10 to 3.13 on x86-64 Linux. Set PYTHON=, or see docs/installing.md.")'
	@tools/apt_install.sh $(SYSTEM_PACKAGES)

$(VENV)/.libraries: pyproject.toml tools/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -r tools/requirements.txt -e .
	@# The wheels name include folders of the machine that built them.
	sed -i 's|INTERFACE_INCLUDE_DIRECTORIES "/opt/python/.*"|INTERFACE_INCLUDE_DIRECTORIES ""|' \
		$(VENV)/share/*/cmake/*generator_pyExport.cmake
	touch $@

# The source comes before the built copy on the path, so that edits need no rebuild.
$(VENV)/.messages: $(VENV)/.libraries tools/venv_environment.py CMakeLists.txt package.xml \
		$(wildcard msg msg/*.msg launch/*.py resource/* tools/crtk_msgs/msg/*)
	@site=$$(echo $(VENV)/lib/python3*/site-packages); \
		cp tools/venv_environment.py $$site/; \
		printf '%s\n' "import venv_environment" "$(CURDIR)" \
			"$(CURDIR)/$(VENV)/workspace/$${site#$(VENV)/}" >$$site/00_surgical_autonomy.pth
	@# CMake refuses NumPy's headers from inside the source folder, so it is given a copy.
	@rm -rf $(VENV)/workspace $(VENV)/build && mkdir -p $(VENV)/build/src
	@cp -R CMakeLists.txt package.xml config launch msg resource surgical_autonomy $(VENV)/build/src
	@cp -R tools/crtk_msgs $(VENV)/build
	@cd $(VENV)/build && PATH="$(CURDIR)/$(BIN):$$PATH" colcon --log-level error build \
		--event-handlers console_direct- --merge-install --install-base ../workspace \
		--cmake-args -DPython3_EXECUTABLE="$(CURDIR)/$(BIN)/python" -Wno-dev
	@touch $@

$(GAZEBO)/.installed:
	$(if $(CONDA),,$(error Gazebo comes from conda-forge: install micromamba, mamba or conda))
	@echo "Installing Gazebo (3.2 GB) into $(GAZEBO)"
	$(CONDA) $(if $(wildcard $(GAZEBO)/conda-meta),install,create) --yes --quiet \
		--prefix "$(abspath $(GAZEBO))" --override-channels --channel conda-forge $(GAZEBO_PACKAGES)
	@touch $@
