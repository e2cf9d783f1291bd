# Builds a model to ship. Run again, it resumes. See README.md.
PYTHON ?= python3
BUILD ?= build
CORPUS ?=
OWN ?=
UPDATES ?= 26000
SCENES ?= 1500
SEED ?= 0
MODEL ?= $(BUILD)/model.npz

export OMP_NUM_THREADS = 1
export OPENBLAS_NUM_THREADS = 1
# glibc would otherwise hand every large array back to the kernel, and fault it in again.
export MALLOC_MMAP_THRESHOLD_ = 1000000000
export MALLOC_TRIM_THRESHOLD_ = 2000000000
BANK = $(BUILD)/bank
EARLIER = $(wildcard ../../smseg/data/default-*.npz)
WITH_CORPUS = $(if $(CORPUS),--corpus $(CORPUS))

.PHONY: validate tune install
validate: $(MODEL) $(BUILD)/collected
	$(PYTHON) validate.py $(BANK) $< $(EARLIER) $(WITH_CORPUS)
	$(if $(CORPUS),$(PYTHON) own_classes.py $(CORPUS) $< $(EARLIER))

$(BUILD)/collected:
	$(PYTHON) collect.py $(BUILD) $(WITH_CORPUS) $(OWN)
	$(PYTHON) synthesise.py $(BANK) voices --seed $(SEED)
	$(PYTHON) clean.py $(BANK)
	touch $@

$(BUILD)/rendered:
	$(PYTHON) synthesise.py $(BANK) instruments --seed $(SEED)
	touch $@

# Two halves, for make -j2.
$(BUILD)/heard-0 $(BUILD)/heard-1: $(BUILD)/heard-%: $(BUILD)/collected $(BUILD)/rendered
	$(PYTHON) teach.py listen $(BANK) --share $* 2
	touch $@

$(BUILD)/marked: $(BUILD)/heard-0 $(BUILD)/heard-1
	$(PYTHON) teach.py mark $(BANK)
	touch $@

$(BUILD)/trained: $(BUILD)/marked
	$(PYTHON) train.py $(BANK) $(BUILD)/network.pt --updates $(UPDATES) --seed $(SEED)
	touch $@

$(BUILD)/model.npz: $(BUILD)/trained ship.py
	$(PYTHON) ship.py $(BANK) $(BUILD)/network.pt $@ --scenes $(SCENES) --probe $(BUILD)/network-probe.npz

tune: $(BUILD)/trained
	$(PYTHON) tune.py $(BANK) $(BUILD)/network.pt

install: $(BUILD)/model.npz
	cp $< ../../smseg/data/default.npz
	cp $(BUILD)/network-probe.npz ../../tests/data/
