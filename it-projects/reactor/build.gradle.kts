plugins {
  id("dev.faultline") version "0.1.0"
}

faultline {
  formats = listOf("txt")
  minimumDdu = providers.gradleProperty("minimumDdu").map { it.toDouble() }
}

srrta {
  storeSizeLimit = 50
}

subprojects {
  apply(plugin = "java")
  apply(plugin = "jacoco")
  apply(plugin = "dev.faultline")

  repositories {
    mavenCentral()
  }

  dependencies {
    "testImplementation"("org.junit.jupiter:junit-jupiter:5.14.2")
    "testRuntimeOnly"("org.junit.platform:junit-platform-launcher")
    if (name == "app") {
      "implementation"(project(":lib"))
    }
  }

  tasks.named<Test>("test") {
    useJUnitPlatform()
    exclude("**/ExcludedTest.class")
    maxParallelForks = 2
    doFirst { systemProperty("greeting", "from the parent") }
  }

  tasks.withType<Test>().configureEach {
    ignoreFailures = false
    finalizedBy("jacocoTestReport")
  }

  tasks.named("jacocoTestReport") {
    dependsOn("test")
  }
}
