<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>bench</groupId>
  <artifactId>subject</artifactId>
  <version>1</version>

  <properties>
    <maven.main.skip>true</maven.main.skip>
    <maven.resources.skip>true</maven.resources.skip>
    <maven.test.failure.ignore>true</maven.test.failure.ignore>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <surefire.version><!-- Surefire --></surefire.version>
    <argLine/>
    <agent>-Dno.agent</agent>
  </properties>

  <dependencies><!-- libraries --></dependencies>

  <build>
    <sourceDirectory>sources</sourceDirectory>
    <testSourceDirectory>none</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>${surefire.version}</version>
        <configuration>
          <argLine>@{argLine} @jvm-options.txt ${agent}</argLine>
          <includesFile>tests.txt</includesFile>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <reportsDirectory>results</reportsDirectory>
          <runOrder>alphabetical</runOrder>
        </configuration>
      </plugin>
      <plugin>
        <groupId>dev.faultline</groupId>
        <artifactId>ddu-maven-plugin</artifactId>
        <version>0.1.0</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>gzoltar</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <properties>
                <listener>com.gzoltar.internal.core.listeners.JUnitListener</listener>
              </properties>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>ekstazi</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.ekstazi</groupId>
            <artifactId>ekstazi-maven-plugin</artifactId>
            <version>5.3.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>select</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
