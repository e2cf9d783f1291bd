# Rebuilds the shipped model. Run again, it resumes. See README.md.
PYTHON ?= python3
BUILD ?= build
CORPUS ?=
OWN ?=
UPDATES ?= 17000
FIRST_UPDATES ?= 2500
LAST_UPDATES ?= 2750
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

TRAIN = $(PYTHON) train.py $(BANK) --seed $(SEED)
$(BUILD)/cleaned: $(BUILD)/collected
	$(TRAIN) $(BUILD)/first.pt --updates $(FIRST_UPDATES) --skip vocoded-hesitant
	$(PYTHON) clean.py $(BANK) $(BUILD)/first.pt
	touch $@

# Hesitant talk fixes drawn-out vowels but costs solo singing, so the model lies half way.
$(BUILD)/model.npz: $(BUILD)/cleaned
	$(TRAIN) $(BUILD)/main.pt --updates $(UPDATES) --skip vocoded-hesitant
	$(TRAIN) $(BUILD)/last.pt --updates $(LAST_UPDATES) --start $(BUILD)/main.pt --rate 0.0025
	$(PYTHON) ship.py $(BANK) $(BUILD)/main.pt $(BUILD)/last.pt $@ --probe $(BUILD)/network-probe.npz

install: $(BUILD)/model.npz
	cp $< ../../smseg/data/default.npz
	cp $(BUILD)/network-probe.npz ../../tests/data/
