// Prints a line for each Kotlin file below this folder, with the files that declare what Kotlin's compiler binds its
// names to. The argument is the standard library.

import java.io.File;
import java.nio.file.*;
import java.util.*;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.DeclarationDescriptor;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.synthetic.SyntheticJavaPropertyDescriptor;

public class KotlinLinks {
    static final Path ROOT = Path.of("").toAbsolutePath();

    public static void main(String[] arguments) throws Exception {
        CompilerConfiguration settings = new CompilerConfiguration();
        settings.put(CommonConfigurationKeys.MODULE_NAME, "corpus");
        settings.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
        settings.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
        ContentRootsKt.addKotlinSourceRoot(settings, ROOT.toString());
        JvmContentRootsKt.addJavaSourceRoot(settings, ROOT.toFile());
        JvmContentRootsKt.addJvmClasspathRoot(settings, new File(arguments[0]));
        KotlinCoreEnvironment environment = KotlinCoreEnvironment.createForProduction(
            Disposer.newDisposable(), settings, EnvironmentConfigFiles.JVM_CONFIG_FILES);
        BindingContext bindings = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
            environment.getProject(),
            environment.getSourceFiles(),
            new NoScopeRecordCliBindingTrace(environment.getProject()),
            settings,
            environment::createPackagePartProvider).getBindingContext();

        for (KtFile file : environment.getSourceFiles()) {
            Set<Path> links = new TreeSet<>();
            for (KtSimpleNameExpression name : PsiTreeUtil.findChildrenOfType(file, KtSimpleNameExpression.class)) {
                for (DeclarationDescriptor target : targets(bindings, name)) {
                    if (target instanceof SyntheticJavaPropertyDescriptor property) {
                        target = property.getGetMethod();
                    }
                    for (var declared : DescriptorToSourceUtils.getEffectiveReferencedDescriptors(target)) {
                        PsiElement source = DescriptorToSourceUtils.getSourceFromDescriptor(declared);
                        Optional.ofNullable(source).map(KotlinLinks::pathOf).ifPresent(links::add);
                    }
                }
            }
            System.out.print(pathOf(file));
            links.forEach(it -> System.out.print("\t" + it));
            System.out.println();
        }
        System.exit(0);
    }

    /** An import may bring several overloads, and a call with an argument of an unknown type may fit several. */
    static Collection<? extends DeclarationDescriptor> targets(BindingContext bindings, KtSimpleNameExpression name) {
        DeclarationDescriptor only = bindings.get(BindingContext.REFERENCE_TARGET, name);
        var several = bindings.get(BindingContext.AMBIGUOUS_REFERENCE_TARGET, name);
        return only != null ? List.of(only) : several != null ? several : List.of();
    }

    static Path pathOf(PsiElement element) {
        return ROOT.relativize(Path.of(element.getContainingFile().getVirtualFile().getPath()));
    }
}
