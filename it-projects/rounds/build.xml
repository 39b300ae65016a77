<?xml version="1.0" encoding="UTF-8"?>
<!-- For Maven and Gradle, these sources take the shop's build files. -->
<project name="rounds" xmlns:gzoltar="antlib:com.gzoltar.ant">
  <taskdef uri="antlib:com.gzoltar.ant" resource="antlib.xml" classpath="${gzoltar-ant.jar}"/>
  <property name="strict" value="false"/>
  <property name="preview" value="false"/>

  <target name="clean">
    <delete dir="build"/>
  </target>

  <target name="srrta">
    <delete dir="build/classes"/>
    <mkdir dir="build/classes"/>
    <mkdir dir="build/classes-test"/>
    <mkdir dir="build/results"/>
    <javac srcdir="src" destdir="build/classes" debug="yes" includeantruntime="no"/>
    <javac srcdir="test" destdir="build/classes-test" classpath="build/classes" debug="yes"
        includeantruntime="yes"/>
    <gzoltar:srrta buildLocation="build/classes" destfile="build/gzoltar.ser" sourceFolders="src"
        strict="${strict}" preview="${preview}">
      <junit fork="yes" failureproperty="failed">
        <classpath path="build/classes:build/classes-test:${java.class.path}"/>
        <formatter type="xml"/>
        <test name="greeter.GreeterTest" todir="build/results"/>
      </junit>
    </gzoltar:srrta>
    <fail if="failed" message="There were failing tests."/>
  </target>
</project>
