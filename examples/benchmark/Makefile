# Installs the peers and measures everything: make TESTS=FOLDER. See README.md.
PYTHON ?= python3
BUILD ?= build
SECTIONS ?=
PEERS = $(addprefix $(BUILD)/peers/,silero ina pyaudioanalysis references)

.PHONY: benchmark peers
benchmark: peers
	$(PYTHON) benchmark.py $(or $(TESTS),$(error name the audio: make TESTS=FOLDER)) $(BUILD) $(SECTIONS)

peers: $(addsuffix /installed,$(PEERS))

$(BUILD)/peers/%/installed: PIP = $(@D)/bin/pip install --quiet
$(BUILD)/peers/%/installed:
	$(PYTHON) -m venv $(@D)
	$(INSTALL_$*)
	touch $@

INSTALL_silero = $(PIP) 'silero-vad[onnx-cpu]==6.3' soundfile
INSTALL_pyaudioanalysis = $(PIP) pyAudioAnalysis==0.3.14 matplotlib simplejson scipy hmmlearn eyeD3 \
  pydub scikit-learn tqdm plotly pandas imbalanced-learn standard-aifc
INSTALL_references = $(PIP) librosa sed_eval 'setuptools<80'
# It asks for CUDA builds, and downloads its weights unless they are taken from an older wheel.
# TensorFlow 2.22 doesn't import beside numpy 2.6.
INSTALL_ina = $(PIP) --no-deps inaSpeechSegmenter==0.8.0 && $(PIP) tensorflow-cpu pandas scikit-image \
  'numpy<2.6' pyannote.core matplotlib Pyro4 pytextgrid soundfile onnxruntime && \
  $(PIP) --no-deps --target $(@D)/old inaSpeechSegmenter==0.6.8 && \
  mkdir -p $(@D)/keras/inaSpeechSegmenter && cp $(@D)/old/inaSpeechSegmenter/*.hdf5 $(@D)/keras/inaSpeechSegmenter
