# Reruns both studies: make CORPUS=FOLDER. See README.md.
PYTHON ?= python3
SMSEG = $(PYTHON) -m smseg
BUILD ?= build
DEBIAN ?= $(BUILD)/debian
PACKAGES = wesnoth-1.16-music drascula-music nexuiz-music fretsonfire-songs-sectoid
DATA = $(BUILD)/data
PROGRAMMES = $(addprefix $(BUILD)/,train.wav genres.wav open.wav)
EXTRACTORS = $(BUILD)/phones.npz $(BUILD)/references.npz
NEED_CORPUS = $(or $(CORPUS),$(error name the corpus: make CORPUS=FOLDER))

.DELETE_ON_ERROR:
.PHONY: all install
all: $(BUILD)/paper1.md $(BUILD)/paper2.md
	@cat $^

$(DEBIAN)/%:
	mkdir -p $@.partial
	cd $@.partial && apt-get download $* && dpkg -x *.deb . && rm *.deb
	mv $@.partial $@

$(BUILD)/sorted: | $(addprefix $(DEBIAN)/,$(PACKAGES))
	$(PYTHON) sources.py $(NEED_CORPUS) $(DEBIAN) $(DATA)
	touch $@

$(BUILD)/aligned:
	$(PYTHON) align.py $(NEED_CORPUS) $(DATA)/phones
	touch $@

$(BUILD)/phones.npz: $(BUILD)/aligned
	$(SMSEG) extract -s mfcc24 -l $(DATA)/phones $(DATA)/phones | $(SMSEG) train -k gmm --components 8 -o $@

$(BUILD)/references.npz: $(BUILD)/sorted
	$(SMSEG) extract -s lsp $(DATA)/train-speech | $(SMSEG) train -k lsp-references -o $@

MIX = $(SMSEG) mix --length 1h -o $@ -l $(@:.wav=.tsv)
$(BUILD)/train.wav: $(BUILD)/sorted
	$(MIX) speech=$(DATA)/train-speech music=$(DATA)/train-music
$(BUILD)/genres.wav: $(BUILD)/sorted
	$(MIX) speech=$(DATA)/train-speech music=$(DATA)/train-music music=$(DATA)/genres
$(BUILD)/open.wav: $(BUILD)/sorted
	$(MIX) speech=$(DATA)/open-speech music=$(DATA)/open-music

$(BUILD)/paper1.md: paper1.py $(PROGRAMMES) $(EXTRACTORS)
	$(PYTHON) paper1.py $(BUILD) > $@

$(BUILD)/paper2.md: paper2.py $(BUILD)/sorted
	$(PYTHON) paper2.py $(DATA)/three > $@

install: $(EXTRACTORS)
	cp $^ ../../smseg/data/
