// Package kit holds what the catalog's operators have in common. It takes the place of controller-runtime.
//
// The database and flight operators use the helpers that have controller-runtime's names:
//
//	controller-runtime                                    here
//	ctrl.NewControllerManagedBy(mgr).For(x).Owns(y)       NewController
//	mgr.Start(ctx)                                        Managed, or Patient
//	r.Get(ctx, key, obj)                                  Get(c, key, obj)
//	r.Create(ctx, obj)                                    c.Create(obj)
//	r.Update(ctx, obj)                                    Update(c, obj)
//	r.Status().Update(ctx, obj)                           UpdateStatus(c, obj)
//	controllerutil.CreateOrUpdate(ctx, r, obj, f)         CreateOrUpdate(c, obj, f)
//	controllerutil.SetControllerReference(o, obj, scheme) SetControllerReference(o, obj)
//	controllerutil.AddFinalizer, RemoveFinalizer          AddFinalizer, RemoveFinalizer
//
// A [loop.Context], named c, is both the context and the client. Each helper's comment says how it differs.
//
// The larger operators use shorter forms of the same steps, such as [Operating], [CreateOrUpdateAll] and
// [SetFinalizer]. Those work on the cache's shared objects, which must be copied before they are changed.
package kit
