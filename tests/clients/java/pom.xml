<?xml version="1.0" encoding="UTF-8"?>
<!-- Only fetches jars: scripts/clients.sh copies those of each profile into a folder of that name. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>henge</groupId>
  <artifactId>client-tests</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>avatica-oldest</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.calcite.avatica</groupId>
          <artifactId>avatica-core</artifactId>
          <version>1.15.0</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>avatica-newest</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.calcite.avatica</groupId>
          <artifactId>avatica-core</artifactId>
          <version>1.29.0</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>druidry</id>
      <dependencies>
        <dependency>
          <groupId>in.zapr.druid</groupId>
          <artifactId>druidry</artifactId>
          <version>3.1</version>
        </dependency>
        <!-- druidry expects it to come with Java, as it did before 11. -->
        <dependency>
          <groupId>javax.xml.bind</groupId>
          <artifactId>jaxb-api</artifactId>
          <version>2.3.1</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>hdfs</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-client-minicluster</artifactId>
          <version>3.4.1</version>
        </dependency>
        <!-- The mini cluster's name node is made with its help. -->
        <dependency>
          <groupId>org.mockito</groupId>
          <artifactId>mockito-core</artifactId>
          <version>4.11.0</version>
        </dependency>
        <!-- WebHDFS expects it to come with Java, as it did before 11. -->
        <dependency>
          <groupId>javax.xml.bind</groupId>
          <artifactId>jaxb-api</artifactId>
          <version>2.3.1</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
