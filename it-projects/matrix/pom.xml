<?xml version="1.0" encoding="UTF-8"?>
<!-- Properties choose the tests, their framework and Surefire. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>matrix</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.source>${jdk}</maven.compiler.source>
    <maven.compiler.target>${jdk}</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <kotlin.version>2.5.0</kotlin.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>${framework.group}</groupId>
      <artifactId>${framework.name}</artifactId>
      <version>${framework.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>src</sourceDirectory>
    <testSourceDirectory>${dialect}</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>${surefire.version}</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>kotlin</id>
      <activation>
        <property>
          <name>dialect</name>
          <value>kotlin</value>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.jetbrains.kotlin</groupId>
          <artifactId>kotlin-stdlib</artifactId>
          <version>${kotlin.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <groupId>org.jetbrains.kotlin</groupId>
            <artifactId>kotlin-maven-plugin</artifactId>
            <version>${kotlin.version}</version>
            <configuration>
              <useDaemon>false</useDaemon>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>test-compile</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
