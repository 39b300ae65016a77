<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.faultline</groupId>
    <artifactId>faultline</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>faultline-it-tests</artifactId>

  <name>Faultline integration tests</name>
  <description>Drives the projects in it-projects/ against dist/</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>ant</id>
            <phase>generate-test-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/ant/lib</outputDirectory>
              <artifactItems>
                <artifactItem><groupId>org.apache.ant</groupId><artifactId>ant</artifactId><version>${ant.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.ant</groupId><artifactId>ant-launcher</artifactId><version>${ant.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.ant</groupId><artifactId>ant-junit</artifactId><version>${ant.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.ant</groupId><artifactId>ant-junit4</artifactId><version>${ant.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.ant</groupId><artifactId>ant-junitlauncher</artifactId><version>${ant.version}</version></artifactItem>
                <artifactItem><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></artifactItem>
                <artifactItem><groupId>org.hamcrest</groupId><artifactId>hamcrest-core</artifactId><version>1.3</version></artifactItem>
                <artifactItem><groupId>org.junit.platform</groupId><artifactId>junit-platform-commons</artifactId><version>1.14.2</version></artifactItem>
                <artifactItem><groupId>org.junit.platform</groupId><artifactId>junit-platform-engine</artifactId><version>1.14.2</version></artifactItem>
                <artifactItem><groupId>org.junit.platform</groupId><artifactId>junit-platform-launcher</artifactId><version>1.14.2</version></artifactItem>
                <artifactItem><groupId>org.junit.vintage</groupId><artifactId>junit-vintage-engine</artifactId><version>5.14.2</version></artifactItem>
                <artifactItem><groupId>org.opentest4j</groupId><artifactId>opentest4j</artifactId><version>1.3.0</version></artifactItem>
                <artifactItem><groupId>org.testng</groupId><artifactId>testng</artifactId><version>7.5.1</version></artifactItem>
                <artifactItem><groupId>com.beust</groupId><artifactId>jcommander</artifactId><version>1.78</version></artifactItem>
                <artifactItem><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>1.7.36</version></artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
          <systemPropertyVariables>
            <faultline.checkout>${project.basedir}/..</faultline.checkout>
            <maven.home>${maven.home}</maven.home>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
