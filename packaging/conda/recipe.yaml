# For rattler-build. CJSON_SOURCE may name a folder with cJSON's source, which is otherwise fetched.
package:
  name: myelin
  version: 0.3.0

source:
  - path: ../..
  - if: env.exists("CJSON_SOURCE")
    then:
      path: ${{ env.get("CJSON_SOURCE") }}
      target_directory: cjson
    else:
      git: https://github.com/DaveGamble/cJSON
      tag: v1.7.18
      target_directory: cjson

build:
  script:
    - $CC $CFLAGS -DENABLE_LOCALES -c cjson/cJSON.c
    - $AR rcs cjson/libcjson.a cJSON.o
    - cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DMYELIN_BUILD_KERNELS=OFF -DMYELIN_LIBRARY_FOLDER="$PWD/cjson"
    - cmake --build build
    - cmake --install build

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - cmake >=3.22
    - ninja
  host:
    - yaml
    - zlib

about:
  summary: Performance and GPU health as checks that a merge can require
  license: MIT
  license_file:
    - LICENSE
    - cjson/LICENSE
