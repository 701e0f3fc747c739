# make          a virtual environment in .venv, with lpd built and installed
# make demo     finds the plate in a rendered scene, and saves it drawn
# make test     the runtime's tests
# make check    linters, the C checks under sanitisers, the trainer's tests, and those on live servers
# make lib      static and shared C libraries, and the C example
# make install  those, the header, the models and pkg-config files, under DESTDIR and PREFIX
# make cross    the libraries for 64-bit and 32-bit ARM and 32-bit x86, in build/TARGET
# make check-mcu  runs the example firmware on an emulated Cortex-M55 and M7, and prints what it costs
# make fuzz     fuzzes the readers and the core, each for FUZZ_SECONDS
# make figures  measures the two papers' methods; needs LPD_DATA
# make bench    times every stage, model, format and interface

PYTHON ?= python3
VENV ?= .venv
BUILD ?= build
CFLAGS ?= -O3 -fno-asynchronous-unwind-tables
PIC ?= -fPIC
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
FUZZ_SECONDS ?= 600
LIVE_TESTS ?= tests/live
TORCH ?= torch==2.13.0

BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
SOURCES := $(wildcard csrc/*/*.c)
HEADERS := $(wildcard csrc/*.h csrc/*/*.h)
MODELS := $(wildcard models/*.lpd)
version_part = $(shell sed -n 's/^.define LPD_VERSION_$(1) //p' csrc/lpd.h)
MAJOR := $(call version_part,MAJOR)
MINOR := $(call version_part,MINOR)
VERSION := $(MAJOR).$(MINOR).$(call version_part,PATCH)
# Before 1.0, a minor version may change the ABI.
SONAME := liblpd.so.$(MAJOR)$(if $(filter 0,$(MAJOR)),.$(MINOR))
C_CHECKS := $(patsubst tests/c/%.c,$(BUILD)/checks/%,$(wildcard tests/c/*.c))
CROSS := cross-aarch64-linux-gnu cross-arm-linux-gnueabihf cross-i686-linux-gnu
# More builds for the cross checks. Debian's armhf libc needs ARMv7, so ARMv6 is built on armel's.
ARMV6 := -marm -march=armv6 -mfpu=vfp -mfloat-abi=softfp
CC_armv6-gcc := arm-linux-gnueabi-gcc $(ARMV6)
CC_armv6-clang := clang --target=arm-linux-gnueabi $(ARMV6)
CC_aarch64-clang := clang --target=aarch64-linux-gnu
VARIANTS := variant-armv6-gcc variant-armv6-clang variant-aarch64-clang
PROGRAMS := $(addprefix $(BUILD)/programs/,c/kernels c/guard_pages bench/repeat)
SIMDE_PROGRAMS := $(addprefix $(BUILD)/simde/programs/,c/kernels c/guard_pages bench/repeat)
FUZZERS := fuzz-model fuzz-plan fuzz-frame fuzz-labels fuzz-lists
# Without contraction, every processor and compiler rounds alike.
CORE_FLAGS := -std=c99 -ffp-contract=off -fno-math-errno -fvisibility=hidden -Icsrc -pedantic -Wall -Wextra
CHECK_FLAGS := -O2 -g -Werror -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

.PHONY: fuzz $(FUZZERS) figures check-valgrind install check-install
.PHONY: cross $(CROSS) $(VARIANTS) programs check-cross bench all demo test check lint check-c check-train check-live lib clean
.DELETE_ON_ERROR:

all: $(VENV)/lpd.done

demo: $(VENV)/lpd.done
	rm -rf $(BUILD)/demo && mkdir -p $(BUILD)/demo
	$(BIN)/python -m lpd.train.render $(BUILD)/demo/scene.jpg
	$(BIN)/python -m lpd.detect $(BUILD)/demo/scene.jpg --draw $(BUILD)/demo/drawn --crops $(BUILD)/demo/crops

test: $(VENV)/lpd.done $(VENV)/test.done
	$(BIN)/python -m pytest --ignore tests/train --ignore tests/live --ignore tests/cross --ignore tests/mcu \
		--ignore tests/install/test_python_package.py

check: lint check-c check-valgrind check-train check-live
	$(MAKE) -j2 check-cross check-install check-mcu
	$(MAKE) fuzz FUZZ_SECONDS=10

lint: $(VENV)/lint.done $(VENV)/train.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(shell find csrc examples tests -name '*.[ch]')

check-c: $(C_CHECKS)
	set -e; for check in $(C_CHECKS); do echo $$check; $$check $(MODELS) > $$check.txt; done

check-valgrind: programs
	valgrind --quiet --error-exitcode=1 --leak-check=full $(BUILD)/programs/c/guard_pages $(MODELS) > /dev/null

check-train: $(VENV)/lpd.done $(VENV)/test.done $(VENV)/train.done
	$(BIN)/python -m pytest tests/train

# Needs ffmpeg, mediamtx, mosquitto and mosquitto-clients.
check-live: $(VENV)/lpd.done $(VENV)/test.done $(VENV)/live.done
	$(BIN)/python -m pytest $(LIVE_TESTS)

# Needs git, mosquitto and mosquitto-clients, and a package index.
check-install: $(VENV)/lpd.done $(VENV)/test.done $(VENV)/train.done
	$(BIN)/python -m pytest tests/install/test_python_package.py

lib: $(BUILD)/liblpd.a $(BUILD)/liblpd.so $(BUILD)/example

cross: $(CROSS)

$(CROSS): cross-%:
	$(MAKE) lib programs BUILD=$(BUILD)/$* CC=$*-gcc AR=$*-ar CFLAGS='$(CFLAGS) -Werror $(CROSS_FLAGS)'

# The x87 unit rounds unlike any other.
cross-i686-linux-gnu: CROSS_FLAGS := -msse2 -mfpmath=sse

programs: $(PROGRAMS)

$(VARIANTS): variant-%:
	$(MAKE) programs BUILD=$(BUILD)/$* CC='$(CC_$*)' CFLAGS='$(CFLAGS) -Werror'

check-cross: cross $(VARIANTS) lib programs $(SIMDE_PROGRAMS) $(VENV)/lpd.done $(VENV)/test.done
	LPD_BUILD=$(BUILD) $(BIN)/python -m pytest tests/cross

bench: $(VENV)/lpd.done
	$(BIN)/python tests/bench/speed.py
	$(BIN)/python tests/bench/python_costs.py

figures: $(VENV)/lpd.done $(VENV)/train.done
	$(BIN)/python tests/bench/texture_figures.py
	$(BIN)/python tests/bench/columns_figures.py

clean:
	rm -rf $(BUILD) dist $(VENV)/*.done lpd/_core*.so *.egg-info

# Python. A .done file records each finished step.

$(VENV)/tools.done:
	$(PYTHON) -m venv $(VENV)
	$(PIP) 'pip>=25.1' 'setuptools>=77' cffi
	touch $@

$(VENV)/lpd.done: $(VENV)/tools.done pyproject.toml setup.py build_ffi.py $(SOURCES) $(HEADERS)
	$(PIP) --no-build-isolation --editable '.[video,mqtt]'
	touch $@

$(VENV)/test.done $(VENV)/live.done $(VENV)/lint.done $(VENV)/fuzz.done: $(VENV)/%.done: $(VENV)/tools.done pyproject.toml
	$(PIP) --group $*
	touch $@

$(VENV)/train.done: $(VENV)/tools.done pyproject.toml | $(VENV)/lpd.done
	$(PIP) '$(TORCH)'
	$(PIP) --no-build-isolation --editable '.[train]'
	touch $@

# C

OBJECTS := $(SOURCES:%.c=$(BUILD)/release/%.o)
CHECK_OBJECTS := $(SOURCES:%.c=$(BUILD)/sanitised/%.o)

$(OBJECTS): $(BUILD)/release/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CORE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(FILE_FLAGS) $(PIC) -c $< -o $@

$(BUILD)/release/csrc/simd/neon.o: FILE_FLAGS = $(shell $(CC) -Icsrc $(CPPFLAGS) $(CFLAGS) -E -dM csrc/simd/tables.h \
	| sed -n 's/.*LPD_NEON_FLAGS "\(.*\)"/\1/p')

$(CHECK_OBJECTS): $(BUILD)/sanitised/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CORE_FLAGS) $(CHECK_FLAGS) -c $< -o $@

$(BUILD)/liblpd.a: $(OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/liblpd.so: $(OBJECTS)
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) $^ -lm -o $@
	ln -sf liblpd.so $(BUILD)/$(SONAME)

$(BUILD)/example: examples/example.c $(BUILD)/liblpd.a
	$(CC) $(CORE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $^ -lm -o $@

$(C_CHECKS): $(BUILD)/checks/%: tests/c/%.c $(wildcard tests/c/*.h) $(CHECK_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CORE_FLAGS) $(CHECK_FLAGS) $< $(CHECK_OBJECTS) $(WRAP) -lm -o $@

$(BUILD)/checks/allocation $(BUILD)/checks/plan: WRAP := -Wl,--wrap=calloc

$(PROGRAMS): $(BUILD)/programs/%: tests/%.c $(wildcard tests/c/*.h) $(BUILD)/liblpd.a
	@mkdir -p $(@D)
	$(CC) $(CORE_FLAGS) -Itests/c $(CFLAGS) $< $(BUILD)/liblpd.a -lm -o $@

# The shipped models as arrays. Each is an object of its own, so a program holds only those that it names.

MODEL_NAMES := $(MODELS:models/%.lpd=%)
MODEL_OBJECTS := $(MODEL_NAMES:%=$(BUILD)/models/%.o)

$(BUILD)/models/%.c: models/%.lpd
	@mkdir -p $(@D)
	{ echo '#include <stddef.h>'; echo 'const unsigned char lpd_$*_model[] = {'; \
	  od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; \
	  echo '};'; echo 'const size_t lpd_$*_model_size = sizeof lpd_$*_model;'; } > $@

$(MODEL_OBJECTS): %.o: %.c
	$(CC) $(CFLAGS) $(PIC) -c $< -o $@

$(BUILD)/liblpd-models.a: $(MODEL_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/lpd_models.h: $(MODELS)
	@mkdir -p $(@D)
	{ echo '/* The shipped models, for lpd_model_load. Link with -llpd-models. */'; \
	  printf '#include <stddef.h>\n#ifdef __cplusplus\nextern "C" {\n#endif\n'; \
	  printf 'extern const unsigned char lpd_%s_model[];\n' $(MODEL_NAMES); \
	  printf 'extern const size_t lpd_%s_model_size;\n' $(MODEL_NAMES); \
	  printf '#ifdef __cplusplus\n}\n#endif\n'; } > $@

# Microcontrollers. Each program is built for the host too, to compare with.

MCUS := cortex-m55 cortex-m7
MCU_CFLAGS := -O3 -Werror -DLPD_NO_HEAP -ffunction-sections -fdata-sections
MCU_PROGRAMS := $(addprefix $(BUILD)/mcu/,kernels stages firmware metered)
FIRMWARE := $(addprefix examples/firmware/,main.c wiegand.c files_board.c)
# A host's block holds a copy of the weights.
FIRMWARE_FLAGS ?= $(if $(START),,-DBLOCK_KILOBYTES=2000)
.PHONY: check-mcu mcu-programs $(MCUS)

check-mcu: $(MCUS) mcu-programs $(VENV)/lpd.done $(VENV)/test.done
	LPD_BUILD=$(BUILD) $(BIN)/python -m pytest -s tests/mcu

$(MCUS):
	$(MAKE) mcu-programs BUILD=$(BUILD)/$@ CC='arm-none-eabi-gcc -mcpu=$@ -mfloat-abi=hard' AR=arm-none-eabi-ar \
		CFLAGS='$(MCU_CFLAGS)' PIC= START=examples/firmware/mps2.c \
		LDFLAGS='--specs=rdimon.specs -nostartfiles -Texamples/firmware/mps2.ld -Wl,--gc-sections'

mcu-programs: $(MCU_PROGRAMS)

$(BUILD)/mcu/kernels: tests/c/kernels.c
$(BUILD)/mcu/stages: tests/mcu/stages.c
$(BUILD)/mcu/firmware: $(FIRMWARE) examples/firmware/residents.c
$(BUILD)/mcu/metered: $(FIRMWARE) tests/mcu/metered.c
$(BUILD)/mcu/metered: WRAP := -Wl,--wrap=board_next_frame,--wrap=lpd_tracker_update,--wrap=lpd_gate_update
$(MCU_PROGRAMS): $(START) $(wildcard tests/*/*.h examples/firmware/*.h examples/firmware/*.ld) $(BUILD)/lpd_models.h $(BUILD)/liblpd.a \
		$(BUILD)/liblpd-models.a
	@mkdir -p $(@D)
	$(CC) $(CORE_FLAGS) -Itests/c -Iexamples/firmware -I$(BUILD) $(CFLAGS) $(FIRMWARE_FLAGS) $(LDFLAGS) $(WRAP) \
		$(filter %.c,$^) $(filter %.a,$^) -lm -o $@

# Installing. The folders reach the shell as variables, so their names may hold spaces and quotes.

# Not every shell expands the ~ in PREFIX=~/.local, and a pkg-config file is useless with a relative folder.
ifneq ($(filter install,$(MAKECMDGOALS)),)
ifneq ($(filter-out /%,$(firstword $(PREFIX)) $(firstword $(LIBDIR)))$(filter ~%,$(firstword $(DESTDIR))),)
$(error PREFIX and LIBDIR must start with /, and DESTDIR cannot start with ~)
endif
endif

install: export DESTDIR := $(DESTDIR)
install: export PREFIX := $(PREFIX)
install: export LIBDIR := $(LIBDIR)
pc_head = printf '%s\n' "prefix=$$PREFIX" "libdir=$$LIBDIR" | sed 's/[ "'\''\#\\]/\\&/g'; \
	printf '%s\n' 'includedir=$${prefix}/include' 'modeldir=$${prefix}/share/lpd' '' 'Version: $(VERSION)'

install: $(BUILD)/liblpd.a $(BUILD)/liblpd.so $(BUILD)/liblpd-models.a $(BUILD)/lpd_models.h
	install -d "$$DESTDIR$$PREFIX/include" "$$DESTDIR$$PREFIX/share/lpd" "$$DESTDIR$$LIBDIR/pkgconfig"
	install -m 644 csrc/lpd.h $(BUILD)/lpd_models.h "$$DESTDIR$$PREFIX/include"
	install -m 644 $(MODELS) models/README.md LICENSE "$$DESTDIR$$PREFIX/share/lpd"
	install -m 644 $(BUILD)/liblpd.a $(BUILD)/liblpd-models.a "$$DESTDIR$$LIBDIR"
	install -m 755 $(BUILD)/liblpd.so "$$DESTDIR$$LIBDIR/liblpd.so.$(VERSION)"
	ln -sf liblpd.so.$(VERSION) "$$DESTDIR$$LIBDIR/$(SONAME)"
	ln -sf $(SONAME) "$$DESTDIR$$LIBDIR/liblpd.so"
	{ $(pc_head) 'Name: lpd' 'Description: Finds licence plates' 'Cflags: -I$${includedir}' \
	  'Libs: -L$${libdir} -llpd' 'Libs.private: -lm'; } > "$$DESTDIR$$LIBDIR/pkgconfig/lpd.pc"
	{ $(pc_head) 'Name: lpd-models' 'Description: The models of lpd, to link in' 'Requires: lpd = $(VERSION)' \
	  'Libs: -L$${libdir} -llpd-models'; } > "$$DESTDIR$$LIBDIR/pkgconfig/lpd-models.pc"
	chmod 644 "$$DESTDIR$$LIBDIR/pkgconfig/lpd.pc" "$$DESTDIR$$LIBDIR/pkgconfig/lpd-models.pc"

# The same programs with AVX-VNNI and AVX-512 emulated. These objects take the place of the library's own.

SIMDE_OBJECTS := $(addprefix $(BUILD)/simde/,avxvnni.o avx512.o dispatch.o)

$(SIMDE_OBJECTS): $(BUILD)/simde/%.o: csrc/simd/%.c $(HEADERS) $(wildcard tests/simde/*.h)
	@mkdir -p $(@D)
	$(CC) $(CORE_FLAGS) -Itests/simde -O1 -mavx2 -Wno-psabi -c $< -o $@

$(SIMDE_PROGRAMS): $(BUILD)/simde/programs/%: tests/%.c $(wildcard tests/c/*.h) $(SIMDE_OBJECTS) $(BUILD)/liblpd.a
	@mkdir -p $(@D)
	$(CC) $(CORE_FLAGS) -Itests/c $(CFLAGS) $< $(SIMDE_OBJECTS) $(BUILD)/liblpd.a -lm -o $@

# Fuzzing. The vector code has few branches to steer by, and tracing it would slow every run.

FUZZ_OBJECTS := $(SOURCES:%.c=$(BUILD)/fuzz/%.o)
FUZZ_RUN = $(BUILD)/fuzz/$*.corpus -seed=1 -max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 \
	-print_funcs=0 -print_final_stats=1 -artifact_prefix=$(BUILD)/fuzz/

fuzz: $(FUZZERS)

$(FUZZ_OBJECTS): $(BUILD)/fuzz/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	clang $(CORE_FLAGS) $(CHECK_FLAGS) $(if $(findstring simd,$<),,-fsanitize=fuzzer-no-link) -c $< -o $@

# Weights stay in place only in a build without the host's vector code.
IN_PLACE := csrc/ml/filters csrc/simd/dispatch csrc/simd/scalar
fuzz-plan: $(IN_PLACE:%=%.c) $(filter-out $(IN_PLACE:%=$(BUILD)/fuzz/%.o),$(FUZZ_OBJECTS))
fuzz-plan: VARIANT := -DLPD_SCALAR_ONLY
fuzz-model fuzz-frame: $(FUZZ_OBJECTS)

fuzz-model fuzz-plan fuzz-frame: fuzz-%: tests/fuzz/%.c
	clang $(CORE_FLAGS) $(CHECK_FLAGS) $(VARIANT) -Itests/c -fsanitize=fuzzer $^ -lm -o $(BUILD)/fuzz/$*
	mkdir -p $(BUILD)/fuzz/$*.corpus
	$(BUILD)/fuzz/$* $(FUZZ_RUN) $(if $(filter model plan,$*),tests/models,-max_len=64 -len_control=0)

fuzz-labels fuzz-lists: fuzz-%: $(VENV)/lpd.done $(VENV)/fuzz.done
	mkdir -p $(BUILD)/fuzz/$*.corpus
	$(BIN)/python tests/fuzz/$*.py $(FUZZ_RUN)
