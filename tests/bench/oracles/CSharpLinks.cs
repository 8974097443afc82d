// Prints a line for each C# file below this folder, with the files that declare what Roslyn binds its names to.
// A partial type is used in the file of its name. Its other parts are marked `?`.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

List<SyntaxTree> trees = Directory.GetFiles(".", "*.cs", SearchOption.AllDirectories)
    .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), path: path[2..])).ToList();
IEnumerable<MetadataReference> runtime = Directory
    .GetFiles(Path.GetDirectoryName(typeof(object).Assembly.Location), "System*.dll")
    .Select(path => MetadataReference.CreateFromFile(path));
var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true);
var compilation = CSharpCompilation.Create("corpus", trees, runtime, options);

foreach (SyntaxTree tree in trees)
{
    SemanticModel model = compilation.GetSemanticModel(tree);
    var links = new SortedSet<string>();
    foreach (SimpleNameSyntax name in tree.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>().Where(it => !it.IsVar))
    {
        SymbolInfo bound = model.GetSymbolInfo(name);
        ISymbol symbol = bound.Symbol ?? bound.CandidateSymbols.FirstOrDefault();
        if (symbol is null or INamespaceSymbol) continue;
        string[] parts = symbol.Locations.Where(it => it.IsInSource).Select(it => it.SourceTree.FilePath).Distinct().ToArray();
        links.UnionWith(parts.Select(part =>
            parts.Length == 1 || Path.GetFileNameWithoutExtension(part) == symbol.Name ? part : "?" + part));
    }
    Console.WriteLine(string.Join('\t', links.Prepend(tree.FilePath)));
}
