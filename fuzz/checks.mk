# make fuzz FUZZ=store FUZZ_SECONDS=600  runs one target for longer. Findings go to fuzz/artifacts/.

FUZZ := $(basename $(notdir $(wildcard fuzz/fuzz_targets/*.rs)))
FUZZ_SECONDS := 60
CARGO_FUZZ := .tools/cargo-fuzz/bin/cargo-fuzz

.PHONY: fuzz
fuzz: $(FUZZ:%=fuzz-%)

# The parsers are safe Rust, so a sanitizer would only slow them. Whatever Java has been built adds
# to the seeds of class files.
fuzz-class_file: MORE_SEEDS = $(wildcard core/jvm/target/classes it-tests/target/test-classes)
fuzz-%: $(CARGO_FUZZ)
	mkdir -p fuzz/corpus/$*
	$(CARGO_FUZZ) run --sanitizer none --features libfuzzer $* fuzz/corpus/$* $(MORE_SEEDS) -- \
	  -max_total_time=$(FUZZ_SECONDS) -max_len=65536 -timeout=10 -verbosity=0 -print_final_stats=1

$(CARGO_FUZZ):
	cargo install --locked --debug --root .tools/cargo-fuzz cargo-fuzz@0.13.2
