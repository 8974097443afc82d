// Prints a line for each Java file below this folder, with the files that declare what javac binds its names to.
// The arguments go to javac.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.tools.*;

public class JavaLinks {
    public static void main(String[] options) throws Exception {
        Path root = Path.of("").toAbsolutePath();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<Path> paths = Files.walk(root).filter(it -> it.toString().endsWith(".java")).toList();
        var sources = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(paths);
        JavacTask task = (JavacTask) compiler.getTask(null, null, null, List.of(options), null, sources);
        Iterable<? extends CompilationUnitTree> units = task.parse();
        task.analyze();
        Trees trees = Trees.instance(task);

        Map<Element, Path> homes = new HashMap<>();
        for (CompilationUnitTree unit : units) {
            for (Tree type : unit.getTypeDecls()) {
                homes.put(trees.getElement(new TreePath(new TreePath(unit), type)), pathOf(root, unit));
            }
        }
        homes.remove(null);
        for (CompilationUnitTree unit : units) {
            Set<Path> links = new TreeSet<>();
            new TreePathScanner<Void, Void>() {
                @Override
                public Void scan(Tree tree, Void nothing) {
                    boolean isName = tree instanceof IdentifierTree
                        || tree instanceof MemberSelectTree
                        || tree instanceof MemberReferenceTree;
                    // The compiler adds trees of its own, such as the type of a `var`. They have no end.
                    if (isName && trees.getSourcePositions().getEndPosition(unit, tree) >= 0) {
                        Element it = trees.getElement(new TreePath(getCurrentPath(), tree));
                        for (; it != null; it = it.getEnclosingElement()) {
                            Optional.ofNullable(homes.get(it)).ifPresent(links::add);
                        }
                    }
                    return super.scan(tree, nothing);
                }
            }.scan(new TreePath(unit), null);
            System.out.print(pathOf(root, unit));
            links.forEach(it -> System.out.print("\t" + it));
            System.out.println();
        }
    }

    static Path pathOf(Path root, CompilationUnitTree unit) {
        return root.relativize(Path.of(unit.getSourceFile().toUri()));
    }
}
