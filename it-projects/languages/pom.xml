<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- Kotlin with Jupiter, Groovy with Spock, and Scala with ScalaTest's JUnit 4 runner. -->
  <groupId>example</groupId>
  <artifactId>languages</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <kotlin.compiler.daemon>false</kotlin.compiler.daemon>
  </properties>

  <dependencies>
    <dependency><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-stdlib</artifactId><version>2.5.0</version></dependency>
    <dependency><groupId>org.apache.groovy</groupId><artifactId>groovy</artifactId><version>5.0.2</version></dependency>
    <dependency><groupId>org.scala-lang</groupId><artifactId>scala-library</artifactId><version>2.13.17</version></dependency>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.14.2</version><scope>test</scope></dependency>
    <dependency><groupId>org.junit.vintage</groupId><artifactId>junit-vintage-engine</artifactId><version>5.14.2</version><scope>test</scope></dependency>
    <dependency><groupId>org.spockframework</groupId><artifactId>spock-core</artifactId><version>2.4-groovy-5.0</version><scope>test</scope></dependency>
    <dependency><groupId>org.scalatestplus</groupId><artifactId>junit-4-13_2.13</artifactId><version>3.2.19.0</version><scope>test</scope></dependency>
    <dependency><groupId>org.scalatest</groupId><artifactId>scalatest-funsuite_2.13</artifactId><version>3.2.19</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- These compilers are slow and would run in every build. -->
      <id>compile</id>
      <activation>
        <file><missing>target</missing></file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.jetbrains.kotlin</groupId>
            <artifactId>kotlin-maven-plugin</artifactId>
            <version>2.5.0</version>
            <executions>
              <execution>
                <id>main</id>
                <goals><goal>compile</goal></goals>
                <configuration><sourceDirs><dir>src/main/kotlin</dir></sourceDirs></configuration>
              </execution>
              <execution>
                <id>test</id>
                <goals><goal>test-compile</goal></goals>
                <configuration><sourceDirs><dir>src/test/kotlin</dir></sourceDirs></configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.codehaus.gmavenplus</groupId>
            <artifactId>gmavenplus-plugin</artifactId>
            <version>4.2.1</version>
            <configuration><targetBytecode>17</targetBytecode></configuration>
            <executions>
              <execution><goals><goal>compile</goal><goal>compileTests</goal></goals></execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>net.alchim31.maven</groupId>
            <artifactId>scala-maven-plugin</artifactId>
            <version>4.9.6</version>
            <configuration>
              <recompileMode>all</recompileMode>
              <jvmArgs><jvmArg>-XX:TieredStopAtLevel=1</jvmArg></jvmArgs>
            </configuration>
            <executions>
              <execution><goals><goal>compile</goal><goal>testCompile</goal></goals></execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
