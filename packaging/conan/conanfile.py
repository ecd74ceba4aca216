"""myelin for Conan 2. libyaml, cJSON and zlib are the system's."""

import re
from pathlib import Path

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy
from conan.tools.system.package_manager import Apt


class Myelin(ConanFile):
    name = "myelin"
    description = "Performance and GPU health as checks that a merge can require"
    license = "MIT"
    package_type = "static-library"
    settings = "os", "arch", "compiler", "build_type"

    def top(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        self.version = re.findall(r"project\(Myelin VERSION (\S+)", (self.top() / "CMakeLists.txt").read_text())[0]

    def export_sources(self) -> None:
        for pattern in ("CMakeLists.txt", "LICENSE", "README.md", "CHANGELOG.md", "cmake/*", "contracts/*", "docs/*", "src/*"):
            copy(self, pattern, self.top(), self.export_sources_folder, excludes="build*")

    def configure(self) -> None:
        self.settings.rm_safe("compiler.cppstd")
        self.settings.rm_safe("compiler.libcxx")

    def validate(self) -> None:
        if self.settings.os != "Linux":
            raise ConanInvalidConfiguration("myelin runs only on Linux")

    def system_requirements(self) -> None:
        Apt(self).install(["pkg-config", "libyaml-dev", "libcjson-dev", "zlib1g-dev"])

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["MYELIN_BUILD_KERNELS"] = False
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()
        copy(self, "LICENSE", self.source_folder, Path(self.package_folder, "licenses"), excludes="build*")

    def package_info(self) -> None:
        # The functions are in myelin's own CMake files, which Conan's would hide.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/Myelin"]
        self.cpp_info.libs = ["myelin_bench", "myelin_harness"]
        self.cpp_info.system_libs = ["dl", "pthread"]
        self.runenv_info.prepend_path("PATH", str(Path(self.package_folder, "bin")))
