# Rebuilds the shipped model. Run again, it resumes. See README.md.
PYTHON ?= python3
BUILD ?= build
CORPUS ?=
OWN ?=
UPDATES ?= 17000
FIRST_UPDATES ?= 2500
SEED ?= 0

export OMP_NUM_THREADS = 1
export OPENBLAS_NUM_THREADS = 1
BANK = $(BUILD)/bank
WITH_CORPUS = $(if $(CORPUS),--corpus $(CORPUS))

.PHONY: validate install
validate: $(BUILD)/model.npz
	$(PYTHON) validate.py $(BANK) $< $(WITH_CORPUS)

$(BUILD)/collected:
	$(PYTHON) collect.py $(BUILD) $(WITH_CORPUS) $(OWN)
	$(PYTHON) synthesise.py $(BUILD) --seed $(SEED)
	touch $@

$(BUILD)/cleaned: $(BUILD)/collected
	$(PYTHON) train.py $(BANK) $(BUILD)/first.pt --updates $(FIRST_UPDATES) --seed $(SEED)
	$(PYTHON) clean.py $(BANK) $(BUILD)/first.pt
	touch $@

$(BUILD)/model.npz: $(BUILD)/cleaned
	$(PYTHON) train.py $(BANK) $(BUILD)/final.pt --updates $(UPDATES) --seed $(SEED)
	$(PYTHON) ship.py $(BANK) $(BUILD)/final.pt $@ --probe $(BUILD)/network-probe.npz

install: $(BUILD)/model.npz
	cp $< ../../smseg/data/default.npz
	cp $(BUILD)/network-probe.npz ../../tests/data/
