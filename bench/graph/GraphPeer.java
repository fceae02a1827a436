import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.graphx.Edge;
import org.apache.spark.graphx.Graph;
import org.apache.spark.graphx.lib.ConnectedComponents;
import org.apache.spark.graphx.lib.PageRank;
import org.apache.spark.graphx.lib.ShortestPaths;
import org.apache.spark.graphx.lib.TriangleCount;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import scala.collection.Map;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** The GraphX side of compare.py, which calls it through py4j. */
public final class GraphPeer {
  // The tag of a primitive selects GraphX's unboxed arrays, as Scala code would.
  private static final ClassTag<Object> INT = ClassTag.Int();

  private final SparkSession spark;
  private final Graph<Object, Object> graph;
  private Graph<?, ?> result;

  /** Reads the edges of a Parquet file into the cache. */
  public GraphPeer(SparkSession spark, String path, int partitions) {
    JavaRDD<Edge<Object>> edges =
        spark.read().parquet(path).javaRDD().coalesce(partitions)
            .map(row -> new Edge<Object>(row.getLong(0), row.getLong(1), 1));
    this.spark = spark;
    graph = Graph.fromEdges(edges.rdd(), 1, StorageLevel.MEMORY_ONLY(), StorageLevel.MEMORY_ONLY(), INT, INT).cache();
    graph.vertices().count();
    graph.edges().count();
  }

  /** Computes and caches the vertices of an algorithm's result. */
  public void run(String algorithm, List<Number> landmarks) {
    List<Object> ids = new ArrayList<>();
    landmarks.forEach(id -> ids.add(id.longValue()));
    result = switch (algorithm) {
      case "pagerank" -> PageRank.run(graph, 10, 0.15, INT, INT);
      case "pagerank_converged" -> PageRank.runUntilConvergence(graph, 1e-6, 0.15, INT, INT);
      case "components" -> ConnectedComponents.run(graph, INT, INT);
      case "paths" -> ShortestPaths.run(graph, CollectionConverters.asScala(ids).toList(), INT);
      case "triangles" -> TriangleCount.run(graph, INT, INT);
      default -> throw new IllegalArgumentException(algorithm);
    };
    result.vertices().cache().count();
  }

  /** Writes the last result as Parquet. A map becomes a row for each entry. */
  public void save(String columns, String path) {
    JavaRDD<Row> rows = result.vertices().toJavaRDD().flatMap(vertex -> {
      List<Row> list = new ArrayList<>();
      if (vertex._2() instanceof Map<?, ?> map) {
        CollectionConverters.asJava(map).forEach((key, value) -> list.add(RowFactory.create(vertex._1(), key, value)));
      } else {
        list.add(RowFactory.create(vertex._1(), vertex._2()));
      }
      return list.iterator();
    });
    spark.createDataFrame(rows, StructType.fromDDL(columns)).write().mode("overwrite").parquet(path);
  }

  /** Frees all that is cached, the graph included. */
  public void close() {
    CollectionConverters.asJava(spark.sparkContext().getPersistentRDDs()).values().forEach(rdd -> rdd.unpersist(true));
  }
}
