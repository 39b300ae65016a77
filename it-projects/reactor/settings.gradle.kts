pluginManagement {
  repositories {
    maven(providers.gradleProperty("faultlineRepository").getOrElse("../../dist/repository"))
  }
}

rootProject.name = "reactor"
include("lib", "app", "tool")
