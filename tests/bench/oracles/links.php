<?php
// Prints a line for each PHP file below this folder, with the files that declare what PHP-Parser resolves its names to.
// It knows no types, so a file that declares a member with a name that is used is marked `?`.

declare(strict_types=1);

use PhpParser\{Node, NodeFinder, NodeTraverser, NodeVisitor\NameResolver, ParserFactory};

require 'PhpParser/autoload.php';

/** @return Node[] */
function nodes(string $path): array
{
    $factory = new ParserFactory();
    $parser = method_exists($factory, 'create') ? $factory->create(ParserFactory::PREFER_PHP7) : $factory->createForHostVersion();
    $traverser = new NodeTraverser();
    $traverser->addVisitor(new NameResolver());
    return (new NodeFinder())->findInstanceOf($traverser->traverse($parser->parse(file_get_contents($path))), Node::class);
}

[$files, $homes, $members] = [[], [], []];
foreach (new RegexIterator(new RecursiveIteratorIterator(new RecursiveDirectoryIterator('.')), '/\.php$/') as $file) {
    $path = substr((string) $file, 2);
    foreach ($files[$path] = nodes($path) as $node) {
        if (isset($node->namespacedName)) {
            $homes[(string) $node->namespacedName][] = $path;
        } elseif (in_array($node->getType(), ['Stmt_ClassMethod', 'Stmt_PropertyProperty', 'PropertyItem', 'Const'])) {
            $members[(string) $node->name][] = "?$path";
        }
    }
}
foreach ($files as $path => $nodes) {
    [$links, $namespace] = [[], null];
    foreach ($nodes as $node) {
        if ($node instanceof Node\Stmt\Namespace_) {
            $namespace = $node->name;
        } elseif ($node instanceof Node\Name && $node !== $namespace) {
            array_push($links, ...$homes[(string) $node->getAttribute('namespacedName')] ?? $homes[(string) $node] ?? []);
        } elseif ($node instanceof Node\Expr && ($node->name ?? null) instanceof Node\Identifier) {
            array_push($links, ...$members[(string) $node->name] ?? []);
        }
    }
    echo implode("\t", [$path, ...array_unique($links)]), "\n";
}
