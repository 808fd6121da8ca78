# `make -s run` races the scene in this folder, and prints its results as JSON.
CFLAGS ?= -O2 -std=c99 -Wall -Wextra

ifeq ($(OS),Windows_NT)
LIBRARY := hairpin.dll
else ifeq ($(shell uname -s),Darwin)
LIBRARY := libhairpin.dylib
LDFLAGS += -Wl,-rpath,@loader_path
else
LIBRARY := libhairpin.so
LDFLAGS += -Wl,-rpath,'$$ORIGIN'
endif

example: example.c hairpin.h $(LIBRARY)
	$(CC) $(CFLAGS) example.c $(LIBRARY) $(LDFLAGS) -o $@

run: example
	./example race.scene

clean:
	rm -f example example.exe

.PHONY: run clean
