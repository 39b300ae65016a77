<?xml version="1.0" encoding="UTF-8"?>
<!-- For Maven and Gradle, these sources take the shop's build files. -->
<project name="solver" xmlns:gzoltar="antlib:com.gzoltar.ant">
  <taskdef uri="antlib:com.gzoltar.ant" resource="antlib.xml" classpath="${gzoltar-ant.jar}"/>

  <target name="srrta">
    <delete dir="build"/>
    <mkdir dir="build/classes"/>
    <mkdir dir="build/classes-test"/>
    <javac srcdir="src" destdir="build/classes" debug="yes" includeantruntime="no"/>
    <javac srcdir="test" destdir="build/classes-test" classpath="build/classes" debug="yes"
        includeantruntime="yes"/>
    <gzoltar:srrta buildLocation="build/classes" destfile="build/gzoltar.ser"
        strategy="none" storagePoints="solver.Solver#solve:5,9" mode="${mode}" verify="${verify}">
      <junit fork="yes" haltonfailure="yes">
        <classpath path="build/classes:build/classes-test:${java.class.path}"/>
        <test name="solver.SolverTest"/>
      </junit>
    </gzoltar:srrta>
  </target>
</project>
