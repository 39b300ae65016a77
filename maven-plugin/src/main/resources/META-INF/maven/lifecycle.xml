<?xml version="1.0" encoding="UTF-8"?>
<!-- What ddu:test adds to the lifecycle that it runs. -->
<lifecycles>
  <lifecycle>
    <id>ddu</id>
    <phases>
      <phase>
        <id>process-test-classes</id>
        <executions>
          <execution>
            <goals>
              <goal>prepare-agent</goal>
            </goals>
            <configuration>
              <reportFollows>true</reportFollows>
            </configuration>
          </execution>
        </executions>
      </phase>
    </phases>
  </lifecycle>
</lifecycles>
