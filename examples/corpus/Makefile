# From folders of labelled audio to features, a model, labels and scores. See README.md.
TRAIN ?= train
TEST ?= test
BUILD ?= build
SETS ?= embedding
CLASSIFIER ?= linear
SMSEG ?= smseg

AUDIO = wav flac mp3 m4a ogg opus
audio_in = $(foreach type,$(AUDIO),$(shell find $(1) -name '*.$(type)' | sort))
FEATURES = $(patsubst $(TRAIN)/%,$(BUILD)/features/%.npz,$(call audio_in,$(TRAIN)))
LABELS = $(patsubst $(TEST)/%,$(BUILD)/labels/%.tsv,$(basename $(call audio_in,$(TEST))))

# Every rule writes with -o, never with >, so a target is whole or absent. make supplies the
# parallelism, hence -j 1.
$(BUILD)/scores.txt: $(LABELS) $(shell find $(TEST) -name '*.tsv')
	$(SMSEG) evaluate $(TEST) $(BUILD)/labels -o $@

$(BUILD)/model.npz: $(FEATURES)
	$(SMSEG) train -k $(CLASSIFIER) $^ -o $@

define rules
$(BUILD)/features/%.$(1).npz: $(TRAIN)/%.$(1) $(TRAIN)/%.tsv
	@mkdir -p $$(@D)
	$(SMSEG) extract -j 1 -s $(SETS) $$< -l $$(word 2,$$^) -o $$@

$(BUILD)/labels/%.tsv: $(TEST)/%.$(1) $(BUILD)/model.npz
	@mkdir -p $$(@D)
	$(SMSEG) classify -j 1 -m $(BUILD)/model.npz $$< -o $$@
endef
$(foreach type,$(AUDIO),$(eval $(call rules,$(type))))
